package file

import (
	"errors"
	"os"
)

func renameExclusive(string, string) error { return errors.ErrUnsupported }

// Extended attributes and ACLs are not kept on FreeBSD.

func copyAttributes(_, _ *os.File) (acl, error) { return nil, nil }

func getACL(*os.File) (acl, error) { return nil, nil }

func setACL(*os.File, acl) error { return nil }

func hasACL(string) bool { return false }

func passesOnACL(string) bool { return false }
