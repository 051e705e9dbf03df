from birnn.cli import main

main()
