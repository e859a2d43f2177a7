export const COMMIT_MODES = { asynchronous: "Asynchronous", synchronous: "Synchronous" };
export const COVERAGE = { data: "Metadata and data files", metadata: "Metadata alone, not data files" };
