## The sources, unit tests and fuzz targets of src/results.
