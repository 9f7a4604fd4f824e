# Written by `npm run generate` from the table of operations. Edit that, not this.
