"""`python -m whisk_services` is the `whisk` command."""

from whisk_services.cli.main import main

raise SystemExit(main())
