"""Works out who the donor is, from what is surely theirs, and weighs every finding in that light."""
