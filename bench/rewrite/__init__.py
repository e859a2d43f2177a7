"""Races serac against Iceberg's own way: `rewrite_table_path`, rclone and `register_table`."""
