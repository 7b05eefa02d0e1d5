package repo

import "golang.org/x/sys/unix"

func fingerprintOf(dir string) fingerprint {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_INO|unix.STATX_BTIME, &stat); err != nil {
		return numberOf(dir) // some sandboxes refuse this call
	}
	found := fingerprint{Number: stat.Ino}
	if stat.Mask&unix.STATX_BTIME != 0 {
		found.Created = stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
	}
	return found
}

func numberOf(dir string) fingerprint {
	var stat unix.Stat_t
	if err := unix.Stat(dir, &stat); err != nil {
		return fingerprint{}
	}
	return fingerprint{Number: stat.Ino}
}
