"""The aclnn functions through which a C++ program calls operators."""
