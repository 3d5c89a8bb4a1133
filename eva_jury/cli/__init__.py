"""The command line: parse, call the study, print."""
