"""Who answers a call that another library could answer too, and a record of why."""
