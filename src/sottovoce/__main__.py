from sottovoce.cli.app import main

main()
