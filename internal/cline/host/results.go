package host

// EditorClientName is the name that the extensions give in their request to initialize.
const EditorClientName = "Cline"

const (
	// ReadLineLimit is how many characters of one line read_files gives the model.
	ReadLineLimit = 2000
	// ResultCacheLimit is how many bytes the CLI's cache for long results holds.
	// The extensions have no such cache.
	ResultCacheLimit = 16 << 20
)
