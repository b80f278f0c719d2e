// Reports to the framework's error manager. Projects log the same words too, so these are dropped.
#pragma once

#ifndef REPORT_INNER_ERR_MSG
#define REPORT_INNER_ERR_MSG(...) ((void)0)
#endif
#ifndef REPORT_PREDEFINED_ERR_MSG
#define REPORT_PREDEFINED_ERR_MSG(...) ((void)0)
#endif
#ifndef REPORT_INNER_ERROR
#define REPORT_INNER_ERROR(...) ((void)0)
#endif
#ifndef REPORT_CALL_ERROR
#define REPORT_CALL_ERROR(...) ((void)0)
#endif
#ifndef REPORT_INPUT_ERROR
#define REPORT_INPUT_ERROR(...) ((void)0)
#endif
