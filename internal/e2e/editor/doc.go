// Package editor tests clinectl in a real editor: code-server, with a window of Chromium on each of
// two projects, the real companion, and a small extension in Cline's place.
package editor
