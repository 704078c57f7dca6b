# GNU Radio layout tables.
