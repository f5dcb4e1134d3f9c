"""One file per JSON format. Each has `NAME`, `recognises` and `read`, which gives native fields."""
