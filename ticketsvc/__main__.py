from ticketsvc.cli import main

main()
