from contextecho_donate.cli import main

if __name__ == "__main__":
    main()
