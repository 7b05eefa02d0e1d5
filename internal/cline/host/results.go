package host

// EditorClientName is the name that the extensions give in their request to initialize.
const EditorClientName = "Cline"

// ResultCacheLimit is how many bytes the CLI's cache for long results holds.
// The extensions have no such cache.
const ResultCacheLimit = 16 << 20

// SendsResultAsJSON holds the hosts that give the model a tool's whole result as one JSON text,
// with its structured content, and with an image as base64.
var SendsResultAsJSON = Set{CLI, Extension}
