package proc

// survey has nothing to note: no process leaves a job object.
func (*tree) survey() {}
