//go:build !linux

package cmd

func hasHugePages() bool { return false }

func adviseHugePages([]byte) {}
