//go:build !linux

package proxy

func releaseProgram() {}
