"""Tensors, and the pipes, queues and buffers that give them memory."""
