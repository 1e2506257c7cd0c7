"""People's names in prose, found by a local model that reads only the passages which may hold one."""
