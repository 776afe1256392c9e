name: chorus
requires_env:
  - CHORUS_URL
  - CHORUS_API_KEY
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - transform_tool_result
  - post_api_request
  - post_auxiliary_call
  - api_request_error
  - on_session_end
  - subagent_start
  - subagent_stop
