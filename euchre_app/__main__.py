from euchre_app.cli import main

main()
