import StetStore
