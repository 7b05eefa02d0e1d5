package platform

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// IsBusy reports whether an error can mean that another program holds the file open, which only Windows minds.
func IsBusy(err error) bool {
	// A rename over an open file, or of a folder that holds one, is answered with "access denied".
	_, isRename := errors.AsType[*os.LinkError](err)
	return isRename && errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_DELETE_PENDING) ||
		errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
