lazaret_module()
