from ladlang.front.cli import main

main()
