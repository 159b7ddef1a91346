"""Where episode folders are read: in this process, in workers, or on a Dask cluster."""
