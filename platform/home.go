package platform

import "os/user"

// accountHome is where Node looks when the environment names no home folder.
func accountHome() string {
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.HomeDir
}
