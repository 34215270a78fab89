from splicezoo.cli import main

main(prog_name="splicezoo")
