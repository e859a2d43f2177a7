export const MODES = { "one-time": "One-time", continuous: "Continuous" };
export const COPY_TYPES = { latest: "Latest snapshot", all: "All snapshots" };
export const DATA_CHOICES = { copy: "Copied", shared: "Shared" };
