package testutil

import "path/filepath"

// checkout is found at start-up, because tests change the working folder.
var checkout = findCheckout()

// InCheckout returns the absolute path of a file of this project, or with no argument its root.
func InCheckout(names ...string) string {
	return filepath.Join(checkout, filepath.Join(names...))
}

// findCheckout returns the nearest folder that holds a go.mod, or else the root of the disk.
func findCheckout() string {
	dir, _ := filepath.Abs(".")
	for !exists(filepath.Join(dir, "go.mod")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}
