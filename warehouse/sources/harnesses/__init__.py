"""The results of other harnesses. Each has one module, which maps its files to a table's rows."""
