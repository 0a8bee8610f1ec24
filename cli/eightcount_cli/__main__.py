import sys

from eightcount_cli.main import main

sys.exit(main())
