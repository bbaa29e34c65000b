tag: "1.0"
migration: "1.0"
