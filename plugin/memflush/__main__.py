from memflush.frontends.cli import main

main(prog_name="memflush")
