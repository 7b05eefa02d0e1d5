//go:build !windows

package ui

import "io"

func enableColor(io.Writer) bool { return true }
