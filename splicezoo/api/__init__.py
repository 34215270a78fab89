"""The functions behind `import splicezoo`, on which the commands are built."""
