package repo

import (
	"os"

	"golang.org/x/sys/windows"
)

// fingerprintOf needs no time of creation: NTFS counts the reuses of a number in the number itself.
// Windows would also hand a deleted folder's time on to a new one of the same name.
func fingerprintOf(dir string) fingerprint {
	folder, err := os.Open(dir)
	if err != nil {
		return fingerprint{}
	}
	defer folder.Close()
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(folder.Fd()), &info); err != nil {
		return fingerprint{}
	}
	return fingerprint{Number: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
}
