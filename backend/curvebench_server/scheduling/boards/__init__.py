"""The boards that the server knows: their health, their past, and the jobs that wait for one."""
