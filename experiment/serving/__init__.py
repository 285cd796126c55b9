"""One application of the participants' pages and the console, and its server."""
