"""People's names in prose, found by lists, and by a local model that reads only the passages which may hold one."""
