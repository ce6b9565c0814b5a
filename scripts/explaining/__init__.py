"""The seeded faults and clean pairs on which scripts/bench scores `explain`."""
