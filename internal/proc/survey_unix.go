//go:build unix

package proc

// survey notes the descendants that have left the group, while the server is there to say who they are.
func (t *tree) survey() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.signal(0)
}
