package diag

// Explained is a failure that comes with the findings behind it.
type Explained struct {
	Err      error
	Findings []Finding
}

func (e Explained) Error() string { return e.Err.Error() }

func (e Explained) Unwrap() error { return e.Err }
