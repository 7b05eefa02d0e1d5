// Package baddays holds clinectl to its promise that a server behind it never fares worse than a
// plain one. The real Cline has one server in several ways at once, and something goes wrong. What
// the server receives and what the model gets must be the same in each way as for the plain entry,
// but for the differences that differences.go names.
//
// The packages alone and hub run the days, so that each has ten minutes of its own.
// The tests need a pty and sh, so they run only on Unix.
package baddays
