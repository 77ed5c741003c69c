from dnml.cli import main

main()
