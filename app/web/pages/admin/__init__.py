"""The administrator's pages. Each router here depends on `access.administrator`."""
