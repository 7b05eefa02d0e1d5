package repo

import "golang.org/x/sys/unix"

func fingerprintOf(dir string) fingerprint {
	var stat unix.Stat_t
	if err := unix.Stat(dir, &stat); err != nil {
		return fingerprint{}
	}
	return fingerprint{Number: stat.Ino, Created: stat.Btim.Nano()}
}
