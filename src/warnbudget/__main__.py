from warnbudget.cli.main import main

main(prog_name="warnbudget")
