## The part of src/job that starts and contains processes.
