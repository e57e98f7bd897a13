## The part of src/job that reads a finished job's log and files.
